// SPDX-License-Identifier: GPL-2.0
// Overloads, inlined functions that have no linkage name, and inlined code of the library.
#include <algorithm>

#define INLINE __attribute__((always_inline))
#define APART __attribute__((noipa))

volatile long sink;

APART void parse(int n) { sink = n; }
APART void parse(double n) { sink = n; }
APART void lonely(int n) { sink = n; }

struct Box {
	APART void get() { sink = 1; }
	APART void get() const { sink = 2; }
};

struct Bag {};

APART void fill(Box) { sink = 6; }
APART void fill(Bag) { sink = 7; }

namespace {
struct Reader { INLINE void run() { sink = 3; } };
struct Writer { INLINE void run() { sink = 4; } };
}

namespace app {
APART void work()
{
	auto step = []() INLINE { sink = 5; }; // the line of the lambda

	Reader().run();
	Writer().run();
	step();
}
}

APART long total(long *from, long *to)
{
	return std::count(from, to, 7); // the line of total
}

int main()
{
	const Box fixed{};

	Box().get();
	fixed.get();
}
