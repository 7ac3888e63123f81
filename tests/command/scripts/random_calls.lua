-- Makes a random sequence of calls from the seed in SEED, and writes each with its results to the file in LOG.
-- A line is `name|arguments|results`, where both lists are JSON. It runs in Golly too.
local g = golly()
local log = assert(io.open(os.getenv("LOG"), "w"))
local state = math.tointeger(tonumber(os.getenv("SEED")))

local function below(count)
    state = state * 6364136223846793005 + 1442695040888963407
    return (state >> 33) % count
end
local function between(low, high) return low + below(high - low + 1) end
local function one_of(choices) return choices[1 + below(#choices)] end

local function json(value)
    if type(value) == "table" then
        local items = {}
        for at, item in ipairs(value) do items[at] = json(item) end
        return "[" .. table.concat(items, ",") .. "]"
    elseif type(value) == "string" then
        return '"' .. value:gsub("\n", "\\n") .. '"'
    end
    return tostring(value)
end

local function call(name, ...)
    local results = { pcall(g[name], ...) }
    if not table.remove(results, 1) then
        -- Only the words are compared, and not the place before them or any advice after them.
        results = { "error", results[1]:gsub("^[^\n]-:%d+:", ""):match("%S[^\n]*") }
    elseif name == "getrule" then
        -- Under RuleLoader, Golly calls Life whatever the script called it.
        results[1] = results[1]:gsub("^b3s23", "B3/S23")
    end
    log:write(name, "|", json({ ... }), "|", json(results), "\n")
    log:flush()
    return table.unpack(results)
end

local function place() return between(-14, 14) end
local function far() return below(8) == 0 and between(-70, 70) or place() end
local function rectangle()
    if below(12) == 0 then return one_of({ {}, { 0, 0, 0, 1 }, { 1, 1, 2, -1 } }) end
    return { place(), place(), between(1, 12), between(1, 12) }
end
local function cells()
    local list, has_states = {}, below(3) == 0
    for _ = 1, below(25) do
        list[#list + 1] = between(-3, 3)
        list[#list + 1] = between(-3, 3)
        list[#list + 1] = has_states and (below(40) == 0 and 9 or below(g.numstates())) or nil
    end
    if has_states and #list % 2 == 0 then list[#list + 1] = 0 end
    return list
end
local function affine()
    local matrices = { { 1, 0, 0, 1 }, { 0, -1, 1, 0 }, { -1, 0, 0, 1 }, { 0, 1, 1, 0 }, { 2, 0, 1, 1 } }
    return far(), place(), table.unpack(one_of(matrices))
end
local function layer() return between(-1, 3) end
local RULES = {
    "B3/S23", "b3s23", "23/36", "B2n3/S23-q", "B2/S34H", "B3/S23:T40,36", "B36/S23:P33,40", "B3/S23:K40*,40", "B3/S23:T0,32",
    "/2/3", "345/2/4", "345/2/4:T36,40", "WireWorld", "LifeHistory", "R2,C0,M1,S5..9,B5..7,NM", "JvN29", "no such rule",
}
local TEXTS = { "3o$o$bo!", "2o2b2o$ 3$o!", "A.2B$pA!", ".*\n..*\n***\n", "" }

local has_cloned = false
local MOVES = {
    { 8, function() call("setcell", far(), far(), below(10) == 0 and between(-1, 5) or below(g.numstates())) end },
    { 3, function() call("getcell", far(), far()) end },
    { 8, function()
        local args = { cells(), affine() }
        args[8] = one_of({ "or", "or", "or", "xor", "and", "not", "copy", "XOR", "other" })
        call("putcells", table.unpack(args))
    end },
    { 3, function() call("getcells", rectangle()) end },
    { 2, function() call("hash", { place(), place(), between(1, 20), between(1, 20) }) end },
    { 7, function() call("select", rectangle()) end },
    { 1, function() call("shrink", below(2) == 0) end },
    { 1, function() call("clear", below(2)) end },
    { 2, function() call("flip", below(2)) end },
    { 3, function() call("rotate", below(2)) end },
    { 2, function() call("advance", below(2), below(4)) end },
    { 3, function() call(one_of({ "copy", "copy", "cut" })) end },
    { 3, function() call("paste", place(), place(), one_of({ "or", "xor", "and", "copy" })) end },
    { 1, function() call("getclip") end },
    { 1, function() call("setclipstr", one_of({ "x = 5, y = 4, rule = B3/S23\n$b3o$bo!\n", ".O\n..O\nOOO\n", "2o$obo!" })) end },
    { 7, function() call("run", between(-1, 12)) end },
    { 2, function() call("step") end },
    { 1, function() call("setstep", between(-6, 1)) end },
    { 1, function() call("setbase", between(0, 12)) end },
    { 2, function()
        call("reset")
        -- Golly gives a clone the step that it had when it was last the current layer.
        if has_cloned then
            call("setbase", 4)
            call("setstep", 1)
        end
    end },
    { 1, function() call("setgen", one_of({ "0", "4", "+1,000", "-3", "12", "1e3" })) end },
    { 2, function() call("new", one_of({ "", "a", "b" })) end },
    { 3, function() call("setrule", one_of(RULES)) end },
    { 1, function() call("setalgo", one_of({ "QuickLife", "HashLife", "Generations", "RuleLoader", "other" })) end },
    { 2, function() call("evolve", cells(), between(-1, 9)) end },
    { 1, function() call("transform", cells(), affine()) end },
    { 1, function() call("join", cells(), cells()) end },
    { 1, function() call("parse", one_of(TEXTS), affine()) end },
    { 2, function()
        local name = one_of({ "addlayer", "clone", "duplicate" })
        has_cloned = has_cloned or name == "clone"
        call(name)
    end },
    { 2, function() call("dellayer") end },
    { 2, function() call("setlayer", layer()) end },
    { 1, function() call("movelayer", layer(), layer()) end },
    { 1, function() call("setname", one_of({ "x", "y" }), layer()) end },
    { 1, function() call("setmag", between(-3, 7)) end },
    { 1, function() call("setpos", tostring(far()), tostring(far())) end },
    { 1, function() call("setcolors", one_of({ {}, { 1, 2, 3, 4 }, { -1, 9, 9, 9 }, { 0, 0, 90, 90, 30, 0 }, { 1 } })) end },
    { 1, function() if g.getalgo() ~= "JvN" then call("getcolors", between(-1, 1)) end end },
    { 1, function() call("setoption", one_of({ "opacity", "boldspacing", "autofit", "other" }), between(0, 1)) end },
    { 1, function() call("setcursor", one_of({ "Draw", "Select", "other" })) end },
    { 1, function() if not call("store", cells(), "stored.rle") then call("load", "stored.rle") end end },
}
local weighted = {}
for _, move in ipairs(MOVES) do
    for _ = 1, move[1] do weighted[#weighted + 1] = move[2] end
end

-- Golly asks about unsaved changes, in a dialog, unless a script begins with a new pattern.
call("new", "first")
call("setclipstr", "o!")
for _ = 1, tonumber(os.getenv("CALLS")) do
    one_of(weighted)()
    for name in ("getgen getpop empty getselrect getrule getalgo getstep getbase getlayer getname getmag getpos"):gmatch("%a+") do
        call(name)
    end
    local bounds = call("getrect")
    call("getcells", bounds)
    -- Some of these rules explode.
    if #bounds > 0 and bounds[3] * bounds[4] > 40000 then call("new", "") end
end
log:write("end|[]|[]\n")
log:close()
os.exit(0)
