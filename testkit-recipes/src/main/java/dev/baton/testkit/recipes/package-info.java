/** Ready-made grants, deliveries, runs and shards, which a test can end, for unit tests with no server. */
@NullMarked
package dev.baton.testkit.recipes;

import org.jspecify.annotations.NullMarked;
