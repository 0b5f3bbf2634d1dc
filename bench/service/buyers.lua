-- Each request comes from a new buyer. Arguments: the method, and a prefix for the buyers' ids.
local before, after, count = '', '', 0

function init(args)
  before, after = wrk.format(args[1], nil, { ['x-buyer-id'] = args[2] .. '@' }):match('^(.*)@(.*)$')
end

function request()
  count = count + 1
  -- Scattered, as real ids are, so that no index gets the easy case of ascending keys.
  return before .. (count * 48271 % 2147483647) .. after
end

function done(summary, latency)
  local errors = summary.errors
  io.write(string.format('{"requests":%d,"seconds":%f,"refused":%d,"lost":%d,"p99Ms":%f}\n',
    summary.requests, summary.duration / 1e6, errors.status,
    errors.connect + errors.read + errors.write + errors.timeout, latency:percentile(99) / 1000))
end
