-- wrk script behind crowd.py, for one thread. Arguments: a file of "USER TOKEN" lines, how many
-- requests to send, the pause before each in milliseconds, a file whose existence ends the run,
-- then requests as "METHOD PATH BODY", and a port. It walks the users, making each request in turn
-- and putting the user's id for $USER. A line without a token uses the one before it.
local ffi = require("ffi")
ffi.cdef("int getpid(void); int kill(int pid, int signal);")
local SIGINT = 2
-- Each kind of request trails the one before it by this many users, so that a claim follows its report's answer.
local TRAIL = 200

local users, tokens, kinds = {}, {}, {}
local total, stop_file, only_thread
-- wrk asks for one request to check it, and does not send that.
local sent, answered = -1, 0
failed, first_failure = 0, ""

function setup(thread) only_thread = thread end

function init(args)
  for line in io.lines(args[1]) do
    local user, token = line:match("(%d+) ?(.*)")
    users[#users + 1] = tonumber(user)
    tokens[#users] = token ~= "" and token or tokens[#users - 1]
  end
  total, stop_file = tonumber(args[2]), args[4]
  local pause_ms = tonumber(args[3])
  -- Uneven pauses keep the connections from falling into step.
  if pause_ms > 0 then delay = function() return math.random(0, 2 * pause_ms) end end
  for i = 5, #args - 1 do kinds[#kinds + 1] = {args[i]:match("(%S+ %S+) ?(.*)")} end
end

function request()
  -- A connection that is given nothing to send stays idle.
  if sent >= total then return "" end
  local number = math.max(sent, 0)
  sent = sent + 1
  local kind = number % #kinds
  local index = (math.floor(number / #kinds) - kind * TRAIL) % #users + 1
  local target, body = unpack(kinds[kind + 1])
  body = body:gsub("%$USER", users[index])
  return target .. " HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer " .. tokens[index]
    .. "\r\nContent-Type: application/json\r\nContent-Length: " .. #body .. "\r\n\r\n" .. body
end

function response(status, _, body)
  if status ~= 200 then
    if failed == 0 then first_failure = body end
    failed = failed + 1
  end
  answered = answered + 1
  if answered == total or (delay and answered % 50 == 0 and io.open(stop_file)) then
    -- Only a signal wakes wrk before its time is up.
    ffi.C.kill(ffi.C.getpid(), SIGINT)
    wrk.thread:stop()
  end
end

function done(summary, latency)
  local errors = summary.errors
  io.stderr:write(only_thread:get("first_failure"))
  print(string.format('{"answers":%d,"answers_per_s":%.0f,"failed":%d,"p50_ms":%.2f,"p99_ms":%.2f,"worst_ms":%.2f}',
    summary.requests, summary.requests / summary.duration * 1e6,
    only_thread:get("failed") + errors.connect + errors.read + errors.write + errors.timeout,
    latency:percentile(50) / 1e3, latency:percentile(99) / 1e3, latency.max / 1e3))
end
