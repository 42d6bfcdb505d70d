package dev.strobe.portable.worker;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.beam.model.pipeline.v1.Endpoints.ApiServiceDescriptor;
import org.apache.beam.sdk.fn.server.GrpcContextHeaderAccessorProvider;
import org.apache.beam.vendor.grpc.v1p69p0.io.grpc.BindableService;
import org.apache.beam.vendor.grpc.v1p69p0.io.grpc.Server;
import org.apache.beam.vendor.grpc.v1p69p0.io.grpc.netty.NettyServerBuilder;

/**
 * A gRPC server on one address. Beam's own listen on every interface, whatever host they are given.
 */
public final class Endpoint implements AutoCloseable {

  private final Server server;
  private final ApiServiceDescriptor address;

  /** Port 0 is any free one. */
  public Endpoint(String host, int port, List<BindableService> services) throws IOException {
    InetAddress bound = InetAddress.getByName(host);
    NettyServerBuilder builder =
        NettyServerBuilder.forAddress(new InetSocketAddress(bound, port))
            .maxInboundMessageSize(Integer.MAX_VALUE)
            .permitKeepAliveTime(1, TimeUnit.SECONDS)
            .permitKeepAliveWithoutCalls(true)
            .intercept(GrpcContextHeaderAccessorProvider.interceptor());
    services.forEach(builder::addService);
    this.server = builder.build().start();
    String name = bound.isAnyLocalAddress() ? InetAddress.getLocalHost().getHostName() : host;
    String url =
        (name.contains(":") && !name.startsWith("[") ? "[" + name + "]" : name)
            + ":"
            + server.getPort();
    this.address = ApiServiceDescriptor.newBuilder().setUrl(url).build();
  }

  public ApiServiceDescriptor address() {
    return address;
  }

  /** Gives open calls a moment to end. */
  @Override
  public void close() {
    try {
      server.shutdown().awaitTermination(500, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      server.shutdownNow();
    }
  }
}
