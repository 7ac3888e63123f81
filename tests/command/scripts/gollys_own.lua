-- Runs each of Golly's own scripts that needs no overlay, and writes what it leaves to the file in LOG. It runs in Golly too.
-- The scripts get a stand-in for the user, who gives the same answers and clicks in both programs.
local g = golly()
local log = assert(io.open(os.getenv("LOG"), "w"))
local folder = g.getdir("app") .. "Scripts/Lua/"
local GLIDER, BLOB = "bo$2bo$3o!", "2o2bo$obo$b2o$4bo!"

-- Each has its cells and selection, the user's answers and events, and how many runs or opened files it may have.
local CASES = {
    { "bricklayer" },
    { "density", BLOB },
    { "draw-lines", events = { "click 0 0 left none", "mup left", "click 9 4 left none", "mup left", "", "", "" } },
    { "envelope", GLIDER, most = 30 },
    { "flood-fill", "5o$o3bo$o3bo$5o!", events = { "click 2 1 left none", "mup left" } },
    { "giffer", GLIDER, { -1, -1, 8, 8 }, answers = { "4 10", os.getenv("LOG") .. ".gif" } },
    { "goto", "b2o$2o$bo!", answers = { "1,103" } },
    { "goto", "b2o$2o$bo!", answers = { "-70" }, first_run = 100 },
    { "gun-demo" },
    { "heisenburp", answers = { "y" }, events = { "key return none" }, most = 300 },
    { "invert", BLOB, { -2, -1, 40, 35 } },
    { "life-integer-gun30" },
    { "make-torus", BLOB, { -2, -1, 9, 8 } },
    { "metafier", GLIDER, { 0, 0, 3, 3 } },
    { "move-object", GLIDER, events = { "click 1 0 left none", "xy 1 0", "", "xy 21 7", "", "", "mup left" } },
    { "move-selection", BLOB, { 0, 0, 3, 3 }, events = { "click 1 1 left none", "xy 11 6", "key > none", "", "mup left" } },
    { "oscar", GLIDER },
    { "oscar", "10o!" },
    { "p1100-MWSS-gun" },
    { "pd-glider" },
    { "shift", BLOB, { 0, 0, 3, 3 }, answers = { "2 -1 xor" } },
    { "slide-show", events = { "key space none", "key space none" }, most = 2 },
    { "tile", BLOB, { -20, -11, 47, 31 } },
    { "tile-with-clip", BLOB, { -7, -3, 23, 17 }, clipboard = "x = 5, y = 4, rule = B3/S23\n" .. GLIDER },
    { "toChangeState", "2AB$.BC!", { 0, 0, 3, 2 }, rule = "/2/5", events = { "click 2 0 left none" } },
    { "toLife", "A2B$CDE$F!", rule = "LifeHistory" },
    { "toLifeHistory", BLOB },
}

local function stand_in(case, said)
    local answers, events = { table.unpack(case.answers or {}) }, { table.unpack(case.events or {}) }
    local pointer, calls = "", 0
    local user = setmetatable({}, { __index = g })
    function user.getstring() return table.remove(answers, 1) end
    user.savedialog = user.getstring
    function user.getxy() return pointer end
    function user.doevent() end
    function user.show(text) said[1] = text end
    user.warn, user.note = user.show, user.show
    function user.getevent(listens)
        if listens == false or case.most and #events == 0 then return "" end
        local event = table.remove(events, 1) or (case.events and g.exit()) or ""
        pointer = event:match("^xy (.*)") or event:match("^click (%S+ %S+)") or pointer
        return event:match("^xy") and "" or event
    end
    for _, name in ipairs({ "run", "open" }) do
        user[name] = function(...)
            calls = calls + 1
            if calls > (case.most or math.huge) then g.exit() end
            return g[name](...)
        end
    end
    -- The order of a folder's files is the system's.
    function user.getfiles(path)
        local names = g.getfiles(path)
        table.sort(names)
        return names
    end
    return user
end

-- The packages are to keep the real calls, and not the first stand-in.
require "gplus"
local real_golly = golly
for _, case in ipairs(CASES) do
    while g.numlayers() > 1 do g.dellayer() end
    g.new("start")
    g.setalgo("QuickLife")
    g.setrule(case.rule or "B3/S23")
    g.putcells(g.parse(case[2] or ""))
    g.select(case[3] or {})
    g.setclipstr(case.clipboard or "o!")
    g.run(case.first_run or 0)
    local said = {}
    local user = stand_in(case, said)
    golly = function() return user end
    local script = assert(loadfile(folder .. case[1] .. ".lua", "t", setmetatable({}, { __index = _G })))
    local succeeded, error = pcall(script)
    g.continue("")
    golly = real_golly
    log:write(case[1], ": ", (succeeded or error:find("ABORT SCRIPT")) and "ended" or error, "\n")
    if case[1] == "oscar" or case[1] == "density" then log:write(said[1], "\n") end
    for layer = 0, g.numlayers() - 1 do
        g.setlayer(layer)
        local bounds = g.getrect()
        local rule = g.getrule():gsub("^Life$", "B3/S23")
        local facts = { g.getname(), rule, g.getgen(), g.getpop(), table.concat(bounds, ","), table.concat(g.getselrect(), ",") }
        log:write("  ", table.concat(facts, " | "), " | ", #bounds > 0 and g.hash(bounds) or 0, "\n")
    end
    log:flush()
end
log:write("end\n")
log:close()
os.exit(0)
