/** What Baton's own benchmarks and tests share. Not API: it may change in any release. */
@NullMarked
package dev.baton.testkit.internal;

import org.jspecify.annotations.NullMarked;
