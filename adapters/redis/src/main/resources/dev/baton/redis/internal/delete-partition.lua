-- Deletes a partition's keys, whose memory Redis frees in the background, and has its workers find out.
wake_all(KEYS[3])
redis.call('UNLINK', unpack(KEYS))
return {}
