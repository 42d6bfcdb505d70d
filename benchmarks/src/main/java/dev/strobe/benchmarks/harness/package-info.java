/** Internal: starts each engine in a JVM of its own, and keeps track of what went wrong. */
@NullMarked
package dev.strobe.benchmarks.harness;

import org.jspecify.annotations.NullMarked;
