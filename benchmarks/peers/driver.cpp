// Recast, Detour and DetourCrowd on a map of 1 m tiles, as C functions for ctypes. For benchmarks only.
// Each timed function returns the CPU milliseconds of the peer's own calls. The peers' Y is up.

#include <DetourCrowd.h>
#include <DetourNavMesh.h>
#include <DetourNavMeshBuilder.h>
#include <DetourNavMeshQuery.h>
#include <Recast.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <memory>
#include <vector>

namespace {

constexpr int TILE = 16;          // metres along a side of one of Recast's tiles
constexpr int MAX_NODES = 65535;  // the most that Detour allows
constexpr int MAX_PATH = 16384;   // polygons, and points
constexpr int MAX_CORNERS = 6;    // of a polygon
constexpr float HEIGHT = 2.0f, CLIMB = 0.4f, VOXEL_HEIGHT = 0.2f;
constexpr float INSET = 0.01f;  // keeps a floor's edge out of the next voxel
constexpr float SNAP[3] = {1.0f, 2.0f, 1.0f};

double cpu_ms() {
    timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return 1e3 * now.tv_sec + 1e-6 * now.tv_nsec;
}

template <typename T>
std::unique_ptr<T, void (*)(T*)> owned(T* made, void (*release)(T*)) {
    return {made, release};
}

struct Level {
    std::vector<unsigned char> open;
    int columns, rows;
    float voxel, radius;
    dtNavMesh mesh;
    dtNavMeshQuery query;
    dtQueryFilter filter;
    dtCrowd crowd;
    std::vector<dtPolyRef> corridor = std::vector<dtPolyRef>(MAX_PATH);
    std::vector<float> points = std::vector<float>(3 * MAX_PATH);
};

// Paints the open floor in and around a tile, as one quad for each run along a row.
void paint_floor(const Level& level, int across, int up, rcContext& context, rcHeightfield& field) {
    const int left = std::max(0, across * TILE - 2), right = std::min(level.columns, (across + 1) * TILE + 2);
    for (int row = std::max(0, up * TILE - 2); row < std::min(level.rows, (up + 1) * TILE + 2); ++row) {
        for (int column = left; column < right; ++column) {
            const int first = column;
            while (column < right && level.open[row * level.columns + column]) ++column;
            if (column == first) continue;
            const float west = first + INSET, east = column - INSET, south = row + INSET, north = row + 1 - INSET;
            const float quad[4][3] = {{west, 0, south}, {west, 0, north}, {east, 0, north}, {east, 0, south}};
            rcRasterizeTriangle(&context, quad[0], quad[1], quad[2], RC_WALKABLE_AREA, field);
            rcRasterizeTriangle(&context, quad[0], quad[2], quad[3], RC_WALKABLE_AREA, field);
        }
    }
}

// Builds a tile, or builds it again. The floor is flat, so no time goes on ledge filters or a detail mesh.
void build_tile(Level& level, int across, int up) {
    const int erosion = std::lround(level.radius / level.voxel), border = erosion + 3;
    const int side = std::lround(TILE / level.voxel) + 2 * border;
    const int height = HEIGHT / VOXEL_HEIGHT, climb = CLIMB / VOXEL_HEIGHT;
    const float margin = border * level.voxel;
    const float low[3] = {across * TILE - margin, -1, up * TILE - margin};
    const float high[3] = {(across + 1) * TILE + margin, 3, (up + 1) * TILE + margin};
    rcContext context(false);
    auto field = owned(rcAllocHeightfield(), rcFreeHeightField);
    auto compact = owned(rcAllocCompactHeightfield(), rcFreeCompactHeightfield);
    auto contours = owned(rcAllocContourSet(), rcFreeContourSet);
    auto polygons = owned(rcAllocPolyMesh(), rcFreePolyMesh);
    rcCreateHeightfield(&context, *field, side, side, low, high, level.voxel, VOXEL_HEIGHT);
    paint_floor(level, across, up, context, *field);
    rcBuildCompactHeightfield(&context, height, climb, *field, *compact);
    rcErodeWalkableArea(&context, erosion, *compact);
    rcBuildDistanceField(&context, *compact);
    rcBuildRegions(&context, *compact, border, 0, 400);
    rcBuildContours(&context, *compact, 1.3f, 0, *contours);
    rcBuildPolyMesh(&context, *contours, MAX_CORNERS, *polygons);
    level.mesh.removeTile(level.mesh.getTileRefAt(across, up, 0), nullptr, nullptr);
    if (polygons->npolys == 0) return;
    std::fill_n(polygons->flags, polygons->npolys, 1);

    dtNavMeshCreateParams tile{};
    tile.verts = polygons->verts, tile.vertCount = polygons->nverts;
    tile.polys = polygons->polys, tile.polyCount = polygons->npolys, tile.nvp = polygons->nvp;
    tile.polyAreas = polygons->areas, tile.polyFlags = polygons->flags;
    tile.walkableHeight = HEIGHT, tile.walkableRadius = level.radius, tile.walkableClimb = CLIMB;
    tile.tileX = across, tile.tileY = up, tile.cs = level.voxel, tile.ch = VOXEL_HEIGHT, tile.buildBvTree = true;
    rcVcopy(tile.bmin, polygons->bmin);
    rcVcopy(tile.bmax, polygons->bmax);
    unsigned char* data;
    int size;
    if (dtCreateNavMeshData(&tile, &data, &size)) level.mesh.addTile(data, size, DT_TILE_FREE_DATA, 0, nullptr);
}

dtPolyRef nearest(const Level& level, const double* xy, float* point) {
    const float given[3] = {float(xy[0]), 0, float(xy[1])};
    dtPolyRef polygon = 0;
    level.query.findNearestPoly(given, SNAP, &level.filter, &polygon, point);
    return polygon;
}

}  // namespace

extern "C" {

Level* level_new(const unsigned char* open, int columns, int rows, double voxel, double radius) {
    Level* level = new Level;
    level->open.assign(open, open + columns * rows);
    level->columns = columns, level->rows = rows, level->voxel = voxel, level->radius = radius;
    return level;
}

void level_free(Level* level) { delete level; }

// Builds every tile. Returns a negative time if Detour's references cannot number so many.
double level_build(Level* level) {
    const double began = cpu_ms();
    const int width = (level->columns + TILE - 1) / TILE, depth = (level->rows + TILE - 1) / TILE;
    dtNavMeshParams shape{};
    shape.tileWidth = shape.tileHeight = TILE;
    shape.maxTiles = width * depth;
    shape.maxPolys = 1 << (22 - int(std::ceil(std::log2(std::max(64, shape.maxTiles)))));  // they share 22 bits
    if (dtStatusFailed(level->mesh.init(&shape))) return -1;
    for (int up = 0; up < depth; ++up)
        for (int across = 0; across < width; ++across) build_tile(*level, across, up);
    level->query.init(&level->mesh, MAX_NODES);
    return cpu_ms() - began;
}

// Builds the tile that holds a point again.
double level_rebuild(Level* level, double x, double y) {
    const double began = cpu_ms();
    build_tile(*level, int(x) / TILE, int(y) / TILE);
    return cpu_ms() - began;
}

// Finds a straight path between two points, given as x, y, x, y. Its length is -1 if it does not reach the goal.
double level_path(Level* level, const double* ends, double* length) {
    const double began = cpu_ms();
    float start[3], goal[3];
    const dtPolyRef first = nearest(*level, ends, start), last = nearest(*level, ends + 2, goal);
    dtPolyRef* corridor = level->corridor.data();
    float* points = level->points.data();
    int polygons = 0, count = 0;
    level->query.findPath(first, last, start, goal, &level->filter, corridor, &polygons, MAX_PATH);
    level->query.findStraightPath(start, goal, corridor, polygons, points, nullptr, nullptr, &count, MAX_PATH);
    const double spent = cpu_ms() - began;
    *length = polygons > 0 && corridor[polygons - 1] == last ? 0 : -1;
    for (int index = 1; index < count && *length >= 0; ++index)
        *length += rcVdist(points + 3 * index - 3, points + 3 * index);
    return spent;
}

// Adds agents with obstacle avoidance, and sends each from its start to its goal. A level takes one crowd.
double crowd_send(Level* level, const double* ends, int count, double speed) {
    level->crowd.init(count, level->radius, &level->mesh);
    dtCrowdAgentParams agent{};
    agent.radius = level->radius, agent.height = HEIGHT, agent.maxSpeed = speed, agent.maxAcceleration = 8;
    agent.collisionQueryRange = 12 * agent.radius, agent.pathOptimizationRange = 30 * agent.radius;
    agent.updateFlags = DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OBSTACLE_AVOIDANCE | DT_CROWD_OPTIMIZE_VIS |
                        DT_CROWD_OPTIMIZE_TOPO;
    const double began = cpu_ms();
    for (int index = 0; index < count; ++index) {
        float start[3], goal[3];
        nearest(*level, ends + 4 * index, start);
        const dtPolyRef last = nearest(*level, ends + 4 * index + 2, goal);
        level->crowd.requestMoveTarget(level->crowd.addAgent(start, &agent), last, goal);
    }
    return cpu_ms() - began;
}

double crowd_update(Level* level, double dt) {
    const double began = cpu_ms();
    level->crowd.update(dt, nullptr);
    return cpu_ms() - began;
}

// Counts the agents whose path goes all the way to their goal.
int crowd_routed(Level* level) {
    int routed = 0;
    for (int index = 0; index < level->crowd.getAgentCount(); ++index) {
        const dtCrowdAgent* agent = level->crowd.getAgent(index);
        routed += agent->targetState == DT_CROWDAGENT_TARGET_VALID && !agent->partial;
    }
    return routed;
}

}  // extern "C"
