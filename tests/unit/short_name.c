// SPDX-License-Identifier: GPL-2.0-or-later
/* Short names, from the kinds of text that the demanglers print. */
#include <string.h>

#include "host/query/short_name.h"
#include "tests/unit/unit.h"

#define MANGLED "_Z"

static const char *const pairs[][2] = {
	{ "net::Stage::run(net::Packet&) const", "net::Stage::run" },
	{ "std::pair<int, char> const& net::pick<std::pair<int, char> >(int)",
	  "net::pick" },
	{ "net::Crc<3988292384u>::~Crc()", "net::Crc::~Crc" },
	{ "(anonymous namespace)::name[abi:cxx11](int) &&", "name" },
	{ "bool std::operator< <char>(A<char> const&, A<char> const&)",
	  "std::operator<" },
	{ "A<B>& std::operator<< <B>(A<B>&, char const*)", "std::operator<<" },
	{ "P<int>::operator->() const", "P::operator->" },
	{ "P<int>::operator>>=(int)", "P::operator>>=" },
	{ "P::operator[](unsigned long)", "P::operator[]" },
	{ "units::operator\"\" _km(unsigned long long)",
	  "units::operator\"\" _km" },
	{ "operator new[](unsigned long)", "operator new[]" },
	{ "P::operator unsigned int() const", "P::operator unsigned int" },
	{ "cooperator::operators<int>(int)", "cooperator::operators" },
	{ "auto T<int>::find(int) const::{lambda(auto:1&)#2}::operator()<P>(P&) const",
	  "T::find::{lambda#2}::operator()" },
	{ "decltype ({parm#1}->size()) count<V*>(V*)", "count" },
	{ "decltype(auto) get<0ul>(T&)", "get" },
	{ "void (*handler<int>(int))(char)", "handler" },
	{ "std::enable_if<((3)>(2))&&((1)<(2)), void>::type check<3>()",
	  "check" },
	{ "std::function<void (int)>::operator()(int) const",
	  "std::function::operator()" },
	{ "void call<&(A::operator>(int))>()", "call" },
	{ "non-virtual thunk to A<int>::run()", "non-virtual thunk to A::run" },
	{ "A::run(int) [clone .isra.0] [clone .cold]",
	  "A::run [clone .isra.0] [clone .cold]" },
	{ "A::run(int)@plt", "A::run@plt" },
	{ "A::rx(int) | void A::tx<B>(B) | 3 more", "A::rx | A::tx | 3 more" },
	{ "core::ptr::drop_in_place<alloc::vec::Vec<u8>>",
	  "core::ptr::drop_in_place" },
	{ "core::ptr::drop_in_place::<fn(u8) -> u8>",
	  "core::ptr::drop_in_place" },
	{ "<alloc::vec::Vec<T,A> as core::ops::drop::Drop>::drop",
	  "alloc::vec::Vec::drop" },
	{ "<&mut [u8; 4] as core::fmt::Debug>::fmt", "<&mut [u8; 4]>::fmt" },
	{ "core::slice::<impl [T]>::sort", "core::slice::sort" },
	{ "std::rt::lang_start::{{closure}}",
	  "std::rt::lang_start::{{closure}}" },
	/* What makes no sense stays whole. */
	{ "A<int::run(", "A<int::run(" },
	{ "(int)", "(int)" },
	{ "", "" },
};

static void assert_short(const char *name, const char *raw_name,
			 const char *wanted)
{
	struct tp_buffer text = { 0 };

	tp_put_name(&text, name, raw_name, TP_FORM_SHORT);
	ck_assert_str_eq(tp_buffer_string(&text), wanted);
	tp_buffer_free(&text);
}

START_TEST(the_own_name_survives)
{
	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++)
		assert_short(pairs[i][0], MANGLED, pairs[i][1]);
	assert_short("__find_if<char*, main()::<lambda(auto:1&)> >", NULL,
		     "__find_if");
}
END_TEST

START_TEST(other_languages_stay_whole)
{
	static const char *const names[] = { "main.(*Table).find",
					     "py::<module>", "<anonymous>",
					     "JS:*crc (app.js)",
					     "[lib.so+0x10]" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		assert_short(names[i], names[i], names[i]);
	assert_short("app.find!(int).find(int)", "_D3app4find",
		     "app.find!(int).find(int)");
}
END_TEST

START_TEST(equal_short_names_are_told_apart)
{
	static const char *const cases[][2] = {
		{ "alone<int>(int)", "alone" },
		{ "alone<int>(int)", "alone" },
		{ "add(std::vector<int> const&)", "add(std::vector const&)" },
		{ "add(int)", "add(int)" },
		{ "R<A<int> >::run(P&)", "R<A>::run" },
		{ "R<B<int> >::run(P&)", "R<B>::run" },
		{ "void f<X>(int)", "f<X>(int)" },
		{ "void f<Y>(int)", "f<Y>" },
		{ "void f<X>(long)", "f(long)" },
		{ "V<A<int> >::at()", "V<A<int>>::at" },
		{ "V<A<long> >::at()", "V<A<long>>::at" },
		{ "<W as Debug>::fmt", "<W as Debug>::fmt" },
		{ "<W as Display>::fmt", "<W as Display>::fmt" },
		{ "D<A<B<int> > >::get()", "D::get#e6d922" },
		{ "D<A<B<long> > >::get()", "D::get#d66407" },
		{ "read", "read" },
		{ "read(File&)", "read(File&)" },
	};
	struct tp_profile *profile = tp_profile_new(NULL, NULL);
	struct tp_shown_name names[ARRAY_SIZE(cases)];

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		names[i] = (struct tp_shown_name){
			.name = cases[i][0],
			.raw_name = strpbrk(cases[i][0], "(<") ? MANGLED : NULL,
		};
	ck_assert(!tp_shorten_names(profile, names, ARRAY_SIZE(names)));
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		ck_assert_str_eq(names[i].shown, cases[i][1]);
	tp_profile_free(profile);
}
END_TEST

/* A binary may hold any name. The sanitizers are the judges here. */
START_TEST(nonsense_is_survived)
{
	static const char *const words[] = {
		"<",	  ">",	   "(",	       ")",  "[",	 "]",
		"{",	  "}",	   " ",	       "::", "a",	 "*",
		"->",	  " as ",  " | ",      "&",  "operator", "decltype",
		" const", "[abi:", " [clone ",
	};
	struct tp_buffer name = { 0 }, text = { 0 };
	uint64_t seed = 1;

	for (unsigned int round = 0; round < 20000; round++) {
		char *exact;

		tp_buffer_clear(&name);
		for (unsigned int i = round % 24; i; i--)
			tp_put_text(
				&name,
				words[random_below(&seed, ARRAY_SIZE(words))]);
		exact = strdup(tp_buffer_string(&name));
		tp_buffer_clear(&text);
		tp_put_name(&text, exact, MANGLED,
			    (enum tp_name_form)(round % TP_NR_FORMS));
		free(exact);
		if (text.size > name.size + strlen("#3fa91c"))
			ck_abort_msg("'%s' grew", tp_buffer_string(&name));
	}
	tp_buffer_free(&name);
	tp_buffer_free(&text);
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, the_own_name_survives);
	tcase_add_test(tests, other_languages_stay_whole);
	tcase_add_test(tests, equal_short_names_are_told_apart);
	tcase_add_test(tests, nonsense_is_survived);
}
