<?xml version="1.0" encoding="UTF-8"?>
<Server port="8005" shutdown="SHUTDOWN">
  <Service name="Catalina">
    <Executor name="web" maxThreads="${web.threads:-300}" />
    <Connector port="8080" protocol="HTTP/1.1" executor="web" connectionTimeout="20000" acceptCount="500" />
    <Engine name="Catalina" defaultHost="localhost">
      <Host name="localhost" appBase="webapps" />
    </Engine>
  </Service>
</Server>
