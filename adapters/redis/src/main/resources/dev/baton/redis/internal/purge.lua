-- Deletes the dead letters that are named after ARGV[4], and returns how many there were. The receipt is this call's own.
local purged = tonumber(redis.call('GET', receipt))
if not purged then
  kept_since()
  purged = 0
  for at = 5, #ARGV do
    purged = purged + remove_letter(ARGV[at])
  end
  redis.call('SET', receipt, purged, 'PX', ARGV[4])
end
return {purged}
