// Preloaded into server-everything, which calls listen(port, callback) and so
// would offer its tools, get-env among them, on every network interface. With
// this it listens on a free loopback port, and prints that address.
import { Server } from "node:http";
import { Server as NetServer, type AddressInfo } from "node:net";

Object.defineProperty(Server.prototype, "listen", {
  value(this: Server): Server {
    NetServer.prototype.listen.call(this, { host: "127.0.0.1", port: 0 }, () => {
      const { address, port } = this.address() as AddressInfo;
      console.error(`listening on http://${address}:${port}/`);
    });
    return this;
  },
});
