// KEYS: a bucket's winners (buyer to order id) and its leases (token to "units:expiry").
// Both scripts are safe to run twice, late, or on old data. There is no counter to compensate.
import { KEY_TTL_MS } from '../stores/redis.ts';

/**
 * ARGV: token, lease in ms, stock not won in other buckets, number of buckets, then the buyers, joined by spaces.
 * Returns the bucket's winners, the units leased, then a place and an order id for each buyer who has won.
 */
export const ADMIT = `
local buyers = {}
for buyer in string.gmatch(ARGV[5], '%S+') do buyers[#buyers + 1] = buyer end
local reply, wanted = { redis.call('HLEN', KEYS[1]), 0 }, #buyers
for place, orderId in ipairs(redis.call('HMGET', KEYS[1], unpack(buyers))) do
  if orderId then
    reply[#reply + 1] = place - 1
    reply[#reply + 1] = orderId
    wanted = wanted - 1
  end
end

-- What is left is shared out afresh at each call, so no bucket runs dry while another has stock.
local free = math.ceil((ARGV[3] - reply[1]) / ARGV[4])
if free <= 0 or wanted == 0 then return reply end

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local leases = redis.call('HGETALL', KEYS[2])
for i = 1, #leases, 2 do
  local units, expiry = string.match(leases[i + 1], '(%d+):(%d+)')
  if tonumber(expiry) <= now then
    redis.call('HDEL', KEYS[2], leases[i])
  elseif leases[i] ~= ARGV[1] then
    free = free - units
  end
end
if free > 0 then
  reply[2] = math.min(free, wanted)
  redis.call('HSET', KEYS[2], ARGV[1], string.format('%d:%.0f', reply[2], now + ARGV[2]))
  redis.call('PEXPIRE', KEYS[2], ARGV[2])
end
return reply`;

/** ARGV: the lease's token, then committed buyers and their order ids, joined by spaces. Returns the winners. */
export const SETTLE = `
local fields = {}
for field in string.gmatch(ARGV[2], '%S+') do fields[#fields + 1] = field end
if #fields > 0 then
  redis.call('HSET', KEYS[1], unpack(fields))
  redis.call('PEXPIRE', KEYS[1], ${KEY_TTL_MS})
end
redis.call('HDEL', KEYS[2], ARGV[1])
return redis.call('HLEN', KEYS[1])`;
