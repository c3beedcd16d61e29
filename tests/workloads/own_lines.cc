// SPDX-License-Identifier: GPL-2.0-or-later
// A template of our own, into which the standard library's search is inlined.
#include <algorithm>

namespace shop
{
template <typename Price> struct Shelf {
	Price prices[64];

	__attribute__((noinline, flatten)) long position(Price wanted) const
	{
		const Price *end = prices + 64;

		end = std::find(prices, end, wanted); /* tag: search */
		return end - prices;
	}
};
} // namespace shop

int main(int argc, char **)
{
	static shop::Shelf<int> shelf;

	shelf.prices[argc] = argc;
	return shelf.position(argc) != argc;
}
