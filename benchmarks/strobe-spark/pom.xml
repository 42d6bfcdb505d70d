<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.strobe</groupId>
    <artifactId>strobe-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>strobe-benchmark-on-spark</artifactId>
  <packaging>pom</packaging>
  <description>The classpath of Strobe on Spark, S3 and HDFS, which the other engines should not have to search.</description>

  <dependencies>
    <dependency>
      <groupId>dev.strobe</groupId>
      <artifactId>strobe-spark</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.strobe</groupId>
      <artifactId>strobe-s3</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.strobe</groupId>
      <artifactId>strobe-hadoop</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-client-minicluster</artifactId>
      <version>${hadoop.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.beam</groupId>
      <artifactId>beam-sdks-java-core</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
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
