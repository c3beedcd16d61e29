-- SPDX-License-Identifier: GPL-2.0-or-later
-- A little of everything that Lua does, for as many seconds as it is told.
local file = io.open("/dev/null", "w")

local function fib(n)
	return n < 2 and n or fib(n - 1) + fib(n - 2)
end

while os.clock() < tonumber(arg[1]) do
	local words = {}
	for i = 1, 300 do
		words[i] = string.format("%d:%.3f", i * 7919 % 1009, math.sin(i))
	end
	table.sort(words, function(a, b) return a < b end)
	local text = table.concat(words, " "):gsub("%d+", string.reverse)
	file:write(text):flush()
	pcall(error, load("return " .. fib(14))())
	for _ in coroutine.wrap(function()
		for i = 1, 20 do coroutine.yield(i) end
	end) do end
end
