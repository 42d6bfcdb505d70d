/** KafkaIO and the fraud job on Strobe, against a real broker, in both execution modes. */
package dev.strobe.examples.kafkaonstrobe;
