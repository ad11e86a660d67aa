-- Removes a worker that is leaving. The next idle worker is woken to take over whatever this one was woken for or waiting on.
evict(ARGV[4])
wake_next()
return {}
