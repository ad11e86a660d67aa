/** Runs a user's command as a child process, and stops it before the grant or claim that it runs under can lapse. */
@NullMarked
package dev.baton.cli.process;

import org.jspecify.annotations.NullMarked;
