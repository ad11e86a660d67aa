<configuration>
  <!-- Silent: many tests fail a start-up on purpose. Those that read the log add their own appender. -->
  <root level="OFF"/>
</configuration>
