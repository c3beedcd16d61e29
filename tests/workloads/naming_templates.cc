// SPDX-License-Identifier: GPL-2.0-or-later
// Deep inlining, lambdas and long names, for comparisons with addr2line.
#include <algorithm>
#include <cstdio>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

namespace words
{
template <typename Table> size_t rank(char **first, char **last)
{
	Table counts;

	std::for_each(first, last, [&](const char *word) { counts[word]++; });
	std::vector<std::pair<std::string, int>> sorted(counts.begin(),
							counts.end());
	std::stable_sort(sorted.begin(), sorted.end(),
			 [](const auto &a, const auto &b) {
				 return a.second > b.second;
			 });
	return sorted.front().first.size();
}
} // namespace words

int main(int argc, char **argv)
{
	using ordered = std::map<std::string, int>;
	using hashed = std::unordered_map<std::string, int>;

	std::printf("%zu %zu\n", words::rank<ordered>(argv, argv + argc),
		    words::rank<hashed>(argv, argv + argc));
}
