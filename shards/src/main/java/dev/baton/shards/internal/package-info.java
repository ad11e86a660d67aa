/** A member's protocol, the observer, and a group's nodes. Users must not call it. Start at {@code Membership}. */
@NullMarked
package dev.baton.shards.internal;

import org.jspecify.annotations.NullMarked;
