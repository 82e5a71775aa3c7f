// A server and two clients over ENet, in one program on the loopback address. Each client sees the ships near its own,
// and the second joins late. At the end each client's world is compared with what the server says that it should see.
#include <enet/enet.h>

#include <chrono>
#include <cmath>
#include <iostream>
#include <kith/all.hpp>
#include <map>
#include <memory>
#include <stdexcept>

namespace {

struct Position {
    float x = 0, y = 0;
};
KITH_REFLECT(Position, x, y);

struct Velocity {
    float x = 0, y = 0;
};

struct Escorts {};

constexpr double centimetre = 0.01;
constexpr std::string_view view_text = "Position, distance(Position, Position($me)) < 40";

// Both sides call this. Velocity is not listed, so it stays on the server.
kith::ReplicationSchema schema_in(kith::World& world) {
    const kith::Entity position = world.component<Position>("Position");
    return {.ids = {position, world.component<Escorts>("Escorts")}, .quantized = {{position, "", centimetre}}};
}

using Host = std::unique_ptr<ENetHost, decltype(&enet_host_destroy)>;

// It takes any free port of this machine's loopback address.
Host open_host(std::size_t peers) {
    ENetAddress address{};
    enet_address_set_host_ip(&address, "127.0.0.1");
    Host host{enet_host_create(&address, peers, 1, 0, 0), enet_host_destroy};
    if (!host) throw std::runtime_error{"cannot open a socket on the loopback address"};
    return host;
}

// A reliable packet arrives once and in order, as a replica needs.
void send(ENetPeer* peer, std::string_view bytes) {
    ENetPacket* packet = enet_packet_create(bytes.data(), bytes.size(), ENET_PACKET_FLAG_RELIABLE);
    if (enet_peer_send(peer, 0, packet) != 0) enet_packet_destroy(packet);
}

class Server {
public:
    Server() {
        for (int i = 0; i < 200; ++i) {
            const auto turn = static_cast<float>(i);
            ships_.push_back(world_.spawn(Position{turn - 100, 30 * std::sin(turn)},
                                          Velocity{0.6F * std::cos(turn), 0.6F * std::sin(2 * turn)}));
            if (i % 4 == 3) world_.relate<Escorts>(ships_[i], ships_[i / 2]);
        }
    }

    [[nodiscard]] const ENetAddress& address() const { return host_->address; }
    [[nodiscard]] std::size_t players() const { return subscribers_.size(); }

    // A client says which ship is its own as it connects. Whatever it sends later asks for a fresh start.
    void listen() {
        for (ENetEvent event; enet_host_service(host_.get(), &event, 0) > 0;) {
            if (event.type == ENET_EVENT_TYPE_CONNECT) {
                subscribers_[event.peer] = publisher_.subscribe(view_from(event.data));
            } else if (event.type == ENET_EVENT_TYPE_RECEIVE) {
                publisher_.restart(subscribers_.at(event.peer));
                enet_packet_destroy(event.packet);
            } else if (const auto player = subscribers_.extract(event.peer)) {
                publisher_.unsubscribe(player.mapped());
            }
        }
    }

    void tick() {
        world_.query<Position, const Velocity>().each([](Position& position, const Velocity& velocity) {
            position = {position.x + velocity.x, position.y + velocity.y};
        });
        for (const auto& [peer, subscriber] : subscribers_) send(peer, world_.check(publisher_.next(subscriber)));
    }

    // Whether a replica has just the ships in view, where they are, and with those of their pairs that are in view.
    bool agrees_with(std::uint32_t own_ship, const kith::Replica& replica, const kith::World& other) {
        const kith::Query<> view = view_from(own_ship);
        bool agrees = view.count() == replica.entities().size();
        view.each([&](kith::Entity ship) {
            const kith::Entity twin = replica.local(ship);
            const Position& here = *world_.get<Position>(ship);
            const Position* there = other.get<Position>(twin);
            agrees = agrees && there && std::hypot(there->x - here.x, there->y - here.y) < centimetre &&
                     other.target<Escorts>(twin) == replica.local(world_.target<Escorts>(ship));
        });
        return agrees;
    }

private:
    kith::Query<> view_from(std::uint32_t own_ship) {
        kith::Query<> view = world_.check(world_.query(view_text));
        view.bind("me", ships_[own_ship % ships_.size()]);
        return view;
    }

    kith::World world_;
    kith::Publisher publisher_{world_, schema_in(world_)};
    std::vector<kith::Entity> ships_;
    Host host_ = open_host(8);
    std::map<ENetPeer*, kith::SubscriberId> subscribers_;
};

struct Client {
    void connect(const ENetAddress& address) { server = enet_host_connect(host.get(), &address, 1, own_ship); }

    void listen() {
        for (ENetEvent event; enet_host_service(host.get(), &event, 0) > 0;) {
            if (event.type != ENET_EVENT_TYPE_RECEIVE) continue;
            const std::string_view message{reinterpret_cast<const char*>(event.packet->data), event.packet->dataLength};
            if (const kith::Result<> applied = replica.apply(message); !applied) {
                std::cerr << applied.error() << '\n';
                send(server, "again");
            }
            ++messages;
            bytes += message.size();
            enet_packet_destroy(event.packet);
        }
    }

    std::uint32_t own_ship;
    kith::World world;
    kith::Replica replica{world, schema_in(world)};
    Host host = open_host(1);
    ENetPeer* server = nullptr;
    std::size_t messages = 0;
    std::size_t bytes = 0;
};

bool play() {
    constexpr std::size_t ticks = 120;
    constexpr std::size_t late = 60;
    Server server;
    Client clients[] = {{90}, {130}};
    // A game would not wait: this makes each run the same.
    const auto exchange_until = [&](auto is_done) {
        const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds{20};
        while (!is_done()) {
            if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error{"a packet did not arrive"};
            server.listen();
            for (Client& client : clients) client.listen();
        }
    };
    for (std::size_t tick = 0; tick < ticks; ++tick) {
        if (tick == 0 || tick == late) {
            const std::size_t players = server.players();
            clients[players].connect(server.address());
            exchange_until([&] { return server.players() > players; });
        }
        server.tick();
        exchange_until([&] { return clients[0].messages > tick && clients[1].messages + late > tick; });
    }
    bool all_agree = true;
    for (const Client& client : clients) {
        const bool agrees = server.agrees_with(client.own_ship, client.replica, client.world);
        std::cout << "the player of ship " << client.own_ship << " sees " << client.replica.entities().size()
                  << " ships after " << client.messages << " messages of " << client.bytes / client.messages
                  << " bytes on average, and " << (agrees ? "agrees" : "disagrees") << " with the server\n";
        all_agree = all_agree && agrees;
    }
    return all_agree;
}

}  // namespace

int main() {
    if (enet_initialize() != 0) return 1;
    bool all_agree = false;
    try {
        all_agree = play();
    } catch (const std::runtime_error& error) {
        std::cerr << error.what() << '\n';
    }
    enet_deinitialize();
    return all_agree ? 0 : 1;
}
