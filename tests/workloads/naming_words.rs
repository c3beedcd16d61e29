// SPDX-License-Identifier: GPL-2.0-or-later
// Generics and closures, for comparisons with addr2line.
use std::collections::BTreeMap;

fn main() {
    let mut counts: BTreeMap<String, usize> = BTreeMap::new();
    for word in std::env::args() {
        *counts.entry(word).or_default() += 1;
    }
    let mut sorted: Vec<_> = counts.into_iter().collect();
    sorted.sort_by_key(|entry| entry.1);
    println!("{:?}", sorted);
}
