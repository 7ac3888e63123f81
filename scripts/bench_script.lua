-- Times calls for bench.py, in vastlife or in Golly. It writes JSON to the file in LOG, and goes ROUNDS times through a search.
local g = golly()
local results = {}
local function timed(name, count, work)
    local start = g.millisecs()
    local population = work()
    results[#results + 1] = ('"%s": [%g, %d]'):format(name, (g.millisecs() - start) / 1000 / count, population)
end

g.new("")
timed("setcell", 1, function()
    for y = 0, 999 do
        for x = 0, 999 do g.setcell(x, y, (x * y + x) % 3 == 0 and 1 or 0) end
    end
    return tonumber(g.getpop())
end)
timed("getcell", 1, function()
    local population = 0
    for y = 0, 999 do
        for x = 0, 999 do population = population + g.getcell(x, y) end
    end
    return population
end)
local rounds, cells = tonumber(os.getenv("ROUNDS")), g.parse("b2o$2o$bo!")
timed("search", rounds * 63, function()
    local total = 0
    for try = 0, rounds * 63 - 1 do
        g.new("")
        g.putcells(cells)
        g.putcells(cells, 5 + try % 9, try % 7)
        g.run(100)
        total = total + tonumber(g.getpop())
    end
    return total // rounds
end)

local log = assert(io.open(os.getenv("LOG"), "w"))
log:write("{", table.concat(results, ", "), "}")
log:close()
os.exit(0)
