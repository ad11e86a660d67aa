-- A worker's last word. The next idle worker is woken to take over whatever this one was rung for or waiting on.
evict(ARGV[4])
ring()
return {}
