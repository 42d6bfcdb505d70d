package org.apache.beam.sdk.extensions.gcp.options;

import org.apache.beam.sdk.options.PipelineOptions;

/**
 * An empty stand-in. Nexmark's jar registers options that extend this interface, so no pipeline
 * starts without it, and the real one would bring Google Cloud's client libraries.
 */
public interface GcpOptions extends PipelineOptions {}
