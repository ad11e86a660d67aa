/** The session that all recipes share, the grants that they hand out and the errors that they throw. */
@NullMarked
package dev.baton.session;

import org.jspecify.annotations.NullMarked;
