/** Spring Cloud's discovery and load balancing, from the route table. */
@NullMarked
package dev.baton.spring.internal.discovery;

import org.jspecify.annotations.NullMarked;
