/** Master election: {@link dev.baton.election.Election} to stand, {@link dev.baton.election.ElectionObserver} to look on. */
@NullMarked
package dev.baton.election;

import org.jspecify.annotations.NullMarked;
