-- Deletes the dead letters that are named after the life of the receipt, which is this call's own, and returns how many
-- there were.
local purged = tonumber(redis.call('GET', receipt))
if not purged then
  kept_since()
  purged = 0
  for at = OWN + 1, #ARGV do
    purged = purged + remove_letter(ARGV[at])
  end
  redis.call('SET', receipt, purged, 'PX', ARGV[OWN])
end
return {purged}
