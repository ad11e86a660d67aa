/** Instances and routes in memory, where they are stored, and their JSON. */
@NullMarked
package dev.baton.registry.internal.model;

import org.jspecify.annotations.NullMarked;
