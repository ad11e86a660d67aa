/** What operators use: listing and removing instances, subscribers, and settings. */
@NullMarked
package dev.baton.registry.internal.admin;

import org.jspecify.annotations.NullMarked;
