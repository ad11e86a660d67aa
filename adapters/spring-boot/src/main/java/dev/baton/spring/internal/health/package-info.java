/** The health indicator. */
@NullMarked
package dev.baton.spring.internal.health;

import org.jspecify.annotations.NullMarked;
