/**
 * A candidate's protocol, nodes and records. Users must not call it. Start at {@code Candidacy}.
 */
@NullMarked
package dev.baton.election.internal;

import org.jspecify.annotations.NullMarked;
