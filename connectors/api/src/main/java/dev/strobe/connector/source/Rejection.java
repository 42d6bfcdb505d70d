package dev.strobe.connector.source;

import java.util.List;

/**
 * A record that user code, such as a deserializer, has failed to turn into an element.
 *
 * @param neighbors a few records from before or after it. If one of them can be parsed while this
 *     one cannot, the failure is not an outage.
 */
public record Rejection(RawRecord record, Throwable cause, List<RawRecord> neighbors) {}
