-- Makes Lua's globals what Golly's scripts expect. It runs before each script, and is given what lua.rs provides.
local host = ...

function golly()
    return host.calls
end

-- Packages are looked for beside the script, and then in an installed Golly.
local paths = { host.folder .. "/?.lua", host.folder .. "/?/init.lua", package.path }
if host.gollys_folder then
    paths[#paths + 1] = host.gollys_folder .. "/?.lua;" .. host.gollys_folder .. "/?/init.lua"
end
package.path = table.concat(paths, ";")
table.insert(package.searchers, 3, function(name)
    if name:match("^[go]plus$") or name:match("^[go]plus%.") then
        error(host.missing_package(name), 3)
    end
end)

-- The errors of calls are strings, as Lua's own are.
local raw_pcall, raw_xpcall, plain = pcall, xpcall, host.plain
local function outcome(succeeded, ...)
    if succeeded then
        return true, ...
    end
    return false, plain((...))
end
function pcall(...)
    return outcome(raw_pcall(...))
end
function xpcall(work, handler, ...)
    return raw_xpcall(work, function(error) return handler(plain(error)) end, ...)
end

-- Only the parts of the debug library that read the stack are safe to offer.
debug = {}
function debug.traceback(message, level)
    if message ~= nil and type(message) ~= "string" then
        return message
    end
    local text = host.traceback(message, (level or 1) + 1)
    return text
end
function debug.getinfo(level)
    local info = host.getinfo(level + 1)
    return info
end
package.loaded.debug = debug

-- Golly changes to the script's folder. A process has only one such folder, so here paths are completed instead.
local function complete(name)
    return type(name) == "string" and host.path_of(name) or name
end
for library, names in pairs({ [io] = { "open", "lines", "input", "output" }, [os] = { "remove" }, [_G] = { "dofile", "loadfile" } }) do
    for _, name in ipairs(names) do
        local raw = library[name]
        library[name] = function(path, ...) return raw(complete(path), ...) end
    end
end
local rename, execute, popen = os.rename, os.execute, io.popen
local function in_folder(command)
    if host.calls.os() == "Windows" then
        return 'cd /d "' .. host.folder .. '" && ' .. command
    end
    return "cd '" .. host.folder:gsub("'", [['\'']]) .. "' || exit; " .. command
end
function os.rename(old, new)
    return rename(complete(old), complete(new))
end
function os.execute(command)
    return execute(command and in_folder(command))
end
function io.popen(command, mode)
    return popen(in_folder(command), mode)
end

-- It ends the script, and not the program that runs it.
function os.exit(code)
    local succeeded = code == nil or code == true or code == 0
    host.calls.exit(succeeded and "" or "the script ended with os.exit(" .. tostring(code) .. ")")
end

-- What is printed goes where the script's messages go, and keeps its place among them.
function print(...)
    local words = table.pack(...)
    for at = 1, words.n do
        words[at] = tostring(words[at])
    end
    host.print(table.concat(words, "\t") .. "\n")
end

local write = io.write
function io.write(...)
    if io.output() ~= io.stdout then
        return write(...)
    end
    host.print(table.concat({ ... }))
    return io.stdout
end
