-- wrk script for one thread. Arguments: token file, and a file with a code for each request.
-- It counts and reports answers as claims.lua does.
dofile(debug.getinfo(1, "S").source:match("^@(.*/)") .. "../baseline/claims.lua")

local tokens, codes, sent = {}, {}, 0

function init(args)
  for line in io.lines(args[1]) do tokens[#tokens + 1] = line end
  for line in io.lines(args[2]) do codes[#codes + 1] = line end
end

function request()
  sent = sent + 1
  exhausted = sent > #codes
  local body = string.format('{"command_id":"%08x-0000-4000-8000-%012x","code":"%s"}',
    math.random(0, 2 ^ 31 - 1), sent, codes[math.min(sent, #codes)])
  return "POST /api/v1/gift-codes/redeem HTTP/1.1\r\nHost: localhost\r\n"
    .. "Authorization: Bearer " .. tokens[(sent * 7919) % #tokens + 1] .. "\r\nContent-Type: application/json\r\n"
    .. "Content-Length: " .. #body .. "\r\n\r\n" .. body
end
