/** What the commands share: connecting, reading arguments, printing, failing, and the parts of a status. */
@NullMarked
package dev.baton.cli.common;

import org.jspecify.annotations.NullMarked;
