-- Makes a partition's stream and its group.
if redis.call('EXISTS', KEYS[1]) == 0 then
  redis.call('XGROUP', 'CREATE', KEYS[1], 'baton', '0', 'MKSTREAM')
end
return {}
