package dev.strobe.flink.format;

/**
 * The snapshot of one of Flink's serializers.
 *
 * @param serialized the Java-serialized serializer if it wraps a Beam coder, or else empty
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record SerializerInfo(String snapshotClass, byte[] serialized) {}
