/**
 * Baton beside its peers on real servers; docs/performance.md gives the method.
 *
 * <p>A suite is a list of {@code Scenario}s, named in {@code Benchmarks.SUITES}. Most scenarios are a {@code
 * Comparison} of workloads, each of which gets a {@code Round} to connect and to be timed in. JMH benchmarks need no
 * registering.
 */
@NullMarked
package dev.baton.benchmarks;

import org.jspecify.annotations.NullMarked;
