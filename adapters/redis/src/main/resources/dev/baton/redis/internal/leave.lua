-- Removes a worker that is leaving. The next idle worker is woken to take over whatever this one was woken for or waiting on.
evict(ARGV[OWN])
wake_next()
return {}
