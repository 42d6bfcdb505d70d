/** Takes over from KafkaIO's exactly-once write. Internal: not part of the public API. */
@NullMarked
package dev.strobe.flink.kafka;

import org.jspecify.annotations.NullMarked;
