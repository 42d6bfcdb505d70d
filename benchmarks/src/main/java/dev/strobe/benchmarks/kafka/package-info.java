/** Internal: latency and idle cost of jobs between two Kafka topics. */
@NullMarked
package dev.strobe.benchmarks.kafka;

import org.jspecify.annotations.NullMarked;
