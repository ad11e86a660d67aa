/** The command line, its status page and the demo. Its interface is the commands: nothing here is for other code to call. */
@NullMarked
package dev.baton.cli;

import org.jspecify.annotations.NullMarked;
