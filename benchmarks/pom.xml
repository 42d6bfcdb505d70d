<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.strobe</groupId>
    <artifactId>strobe-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>strobe-benchmarks</artifactId>
  <description>Strobe measured against its peers.</description>

  <properties>
    <!-- The newest available; it links against beam.version. -->
    <nexmark.version>2.76.0</nexmark.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.strobe</groupId>
      <artifactId>strobe-runner</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.strobe</groupId>
      <artifactId>strobe-console</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>dev.strobe</groupId>
      <artifactId>strobe-flink-import</artifactId>
      <scope>runtime</scope>
    </dependency>

    <!-- For the benchmarks of Strobe's sinks, which have no peer. -->
    <dependency>
      <groupId>dev.strobe</groupId>
      <artifactId>strobe-kafka</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.strobe</groupId>
      <artifactId>strobe-delta</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.strobe</groupId>
      <artifactId>strobe-jdbc</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.strobe</groupId>
      <artifactId>strobe-local-postgres</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.strobe</groupId>
      <artifactId>strobe-portable</artifactId>
    </dependency>
    <!-- For the harness. -->
    <dependency>
      <groupId>dev.strobe</groupId>
      <artifactId>strobe-local-kafka</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>org.hdrhistogram</groupId>
      <artifactId>HdrHistogram</artifactId>
      <version>2.2.2</version>
    </dependency>

    <!-- For the jobs. peers/pom.xml gives the peers the same. -->
    <!-- Only the generator and the queries are used. The rest of Nexmark needs Google Cloud. -->
    <dependency>
      <groupId>org.apache.beam</groupId>
      <artifactId>beam-sdks-java-nexmark</artifactId>
      <version>${nexmark.version}</version>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.beam</groupId>
      <artifactId>beam-sdks-java-extensions-avro</artifactId>
      <version>${beam.version}</version>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.datatype</groupId>
      <artifactId>jackson-datatype-joda</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.beam</groupId>
      <artifactId>beam-sdks-java-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.beam</groupId>
      <artifactId>beam-sdks-java-io-kafka</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-clients</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <!-- 3.5.0 ignores exclusions, and so tries to download all that Nexmark depends on. -->
          <version>3.0.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
    <plugins>
      <!-- bin/benchmark starts its JVMs from this file. -->
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>write-classpath</id>
            <phase>package</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputFile>${project.build.directory}/classpath.txt</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
