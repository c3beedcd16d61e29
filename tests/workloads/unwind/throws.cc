// SPDX-License-Identifier: GPL-2.0-or-later
// Threads that throw, and spin before, during and after each throw.
#include <cstdlib>
#include <ctime>
#include <stdexcept>
#include <thread>

static volatile unsigned int sink;

extern "C" {

__attribute__((noinline)) void spin()
{
	for (int i = 0; i < 5000; i++)
		sink = sink * 3 + 1;
}

struct Guard {
	~Guard()
	{
		spin();
		sink = 0;
	}
};

__attribute__((noinline)) void thrower()
{
	spin();
	if (sink != 1)
		throw std::runtime_error("thrown on purpose");
}

__attribute__((noinline)) void guarded()
{
	const Guard guard;

	thrower();
}

__attribute__((noinline)) void catcher(long milliseconds)
{
	while (std::clock() / 1000 < milliseconds) {
		try {
			guarded();
		} catch (const std::exception &) {
			spin();
		}
	}
}
}

int main(int argc, char **argv)
{
	long milliseconds = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 100;
	std::thread first(catcher, milliseconds), second(catcher, milliseconds);

	first.join();
	second.join();
}
