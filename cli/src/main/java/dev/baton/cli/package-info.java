/**
 * The command line. Its interface is the commands: nothing here or in the packages below is for other code to call.
 *
 * <p>Each recipe has a package with its commands and its section of the status. A new recipe's command is listed in
 * {@code Baton}, and its section in {@code StatusSearch}.
 */
@NullMarked
package dev.baton.cli;

import org.jspecify.annotations.NullMarked;
