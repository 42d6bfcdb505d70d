package dev.strobe.examples.kafkaonstrobe;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs a test once for each pair of an execution mode and a {@link KafkaReader}. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest(name = "{0}, {1} reader")
@CsvSource({
  "REAL_TIME, DEFAULT",
  "REAL_TIME, SPLITTABLE",
  "MICRO_BATCH, DEFAULT",
  "MICRO_BATCH, SPLITTABLE"
})
@interface InBothModesWithBothReaders {}
