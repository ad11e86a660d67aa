/**
 * The loop that protocols run on, with time, retries, futures, scopes and meters. It knows nothing of ZooKeeper.
 */
@NullMarked
package dev.baton.session.internal.runtime;

import org.jspecify.annotations.NullMarked;
