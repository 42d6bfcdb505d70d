/**
 * Internal: what runs inside an engine's JVM. A peer's classpath has neither Strobe nor the
 * harness's libraries.
 */
@NullMarked
package dev.strobe.benchmarks.job;

import org.jspecify.annotations.NullMarked;
