package mesh

import "time"

func (s *socket) unanswered(now time.Time) time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.watched { // its descriptor may be another's by now
		return 0
	}
	return s.stall.Unanswered(int(s.fd), now)
}
