/** Internal: throughput on Beam's Nexmark queries. */
@NullMarked
package dev.strobe.benchmarks.nexmark;

import org.jspecify.annotations.NullMarked;
